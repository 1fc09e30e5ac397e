extends "res://support/awaits/waiter.gd"
## A script that can suspend only in what it inherits.
