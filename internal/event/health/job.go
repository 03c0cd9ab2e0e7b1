package health

// Congested is a link behind which a job's ports wait.
var Congested = warning("congested")
