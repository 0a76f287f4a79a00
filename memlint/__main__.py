import sys

from memlint.cli.main import main

sys.exit(main())
