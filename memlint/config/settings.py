"""How a file is to be checked. Plain data, so workers can receive it and the cache can key on it."""

from typing import NamedTuple

from memlint.config.documents import TomlDocument
from memlint.findings import Level

# Stands for every built-in rule and every rule of a rule file.
ALL = "ALL"


class Settings(NamedTuple):
    """What one source of settings says, or several in turn. `None` leaves the choice to an earlier source."""

    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    levels: tuple[tuple[str, Level], ...] = ()
    op_tables: tuple[TomlDocument, ...] = ()
    rule_files: tuple[TomlDocument, ...] = ()
    before_deallocation: bool | None = None
    leaks_at_exit: Level | None = None
    require_proof: bool | None = None
    # It reads bytecode. No settings file can name it, since a stranger's settings must not run programs.
    opt_tool: str | None = None

    def then(self, later: "Settings") -> "Settings":
        """These settings with later ones on top. As in ruff, a `select` starts the choice of rules afresh."""
        choice = self if later.select is None else Settings(select=later.select)
        still_ignored = (name for name in choice.ignore if name not in later.extend_select)
        stage = self if later.before_deallocation is None else later
        return Settings(
            select=choice.select,
            extend_select=choice.extend_select + later.extend_select,
            ignore=(*still_ignored, *later.ignore),
            levels=self.levels + later.levels,
            op_tables=tuple(dict.fromkeys(self.op_tables + later.op_tables)),
            rule_files=tuple(dict.fromkeys(self.rule_files + later.rule_files)),
            before_deallocation=stage.before_deallocation,
            leaks_at_exit=later.leaks_at_exit or self.leaks_at_exit,
            require_proof=self.require_proof if later.require_proof is None else later.require_proof,
            opt_tool=later.opt_tool or self.opt_tool,
        )

    @property
    def named_rules(self) -> list[str]:
        names = (*(self.select or ()), *self.extend_select, *self.ignore, *dict(self.levels))
        return [name for name in names if name != ALL]
