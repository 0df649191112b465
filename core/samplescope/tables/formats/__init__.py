"""Each kind of file, and finding the table among a sheet's other cells."""
