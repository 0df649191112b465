"""The engine: settings, trials, sweeps and plans. It knows no model family."""
