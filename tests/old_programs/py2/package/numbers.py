HALF = 5 / 2
