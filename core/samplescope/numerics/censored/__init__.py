"""Normal outputs that are cut off at a limit, as in the Tobit and the ReLU model."""

MAX_N = 10_000_000
MAX_CELLS = 100_000_000
MAX_JOINT_OUTPUTS = 20
FRESH_ROWS = 1000  # on which a fit is scored
