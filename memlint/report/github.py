"""GitHub Actions workflow commands, which become annotations on a pull request."""

from memlint.findings import Level
from memlint.report import Report
from memlint.report.wording import inert, one_line, position, repository_names

COMMANDS = {Level.ERROR: "error", Level.WARNING: "warning", Level.NOTE: "notice"}


def render(report: Report) -> str:
    name_of = repository_names()
    lines = []
    for finding in report.outcome.findings:
        place = finding.place
        properties = (
            f"title={_property(f'memlint ({finding.rule})')},file={_property(name_of(place.path))},"
            f"line={place.line},endLine={place.line},col={place.column},endColumn={place.end_column}"
        )
        # The log shows only the message, so it repeats the position.
        message = [f"{position(place)}: {one_line(finding)}"]
        message += (f"{position(step.place)}: {step.text}" for step in finding.trace if step.place != place)
        message += [f"help: {finding.advice}"] if finding.advice else []
        for assumed in finding.assumptions:
            message.append(f"{position(assumed.place)}: assumes that {assumed.text}")
            message += assumed.setting.splitlines()
        lines.append(f"::{COMMANDS[finding.level]} {properties}::{'%0A'.join(map(_data, message))}\n")
    return "".join(lines)


def _data(text: str) -> str:
    return inert(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
