import sys

from voxcue.cli import main

sys.exit(main())
