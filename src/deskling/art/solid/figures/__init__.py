"""One file for each figure, which declares `FIGURE`."""
