package engine

var scibMetrics []scoreMetric
