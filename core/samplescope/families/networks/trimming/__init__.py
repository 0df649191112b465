"""Setting corrupt rows and states aside before learning."""
