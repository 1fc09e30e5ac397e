extends RefCounted
## The `--key=value` options that follow `--` on the command line.


static func text(key, default = ""):
	var prefix = "--%s=" % key
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with(prefix):
			return argument.trim_prefix(prefix)
	return default


static func number(key, default):
	return int(text(key, str(default)))
