package schedule

// Tune has the scheduler's parameters.
var Tune = [12]int{2, 16, 8, 48, 8}
