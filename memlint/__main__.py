from memlint.cli.main import start

start()
