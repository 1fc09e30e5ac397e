extends Node
## A script that never suspends.

var count = 0
