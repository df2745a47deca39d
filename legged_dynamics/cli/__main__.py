"""`python -m legged_dynamics.cli` is `legged-dynamics`."""

import sys

from legged_dynamics.cli.main import main

sys.exit(main())
