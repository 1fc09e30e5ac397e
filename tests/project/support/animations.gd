extends RefCounted
## Builds an AnimationPlayer whose animations move its parent from x = 0 to x = 100.


## "slide" and "other" last half a second; "loop" never ends.
static func player_for(target):
	var library = AnimationLibrary.new()
	library.add_animation(&"slide", _slide(Animation.LOOP_NONE))
	library.add_animation(&"other", _slide(Animation.LOOP_NONE))
	library.add_animation(&"loop", _slide(Animation.LOOP_LINEAR))
	var player = AnimationPlayer.new()
	player.add_animation_library(&"", library)
	target.add_child(player)
	return player


static func _slide(loop_mode):
	var animation = Animation.new()
	animation.length = 0.5
	animation.loop_mode = loop_mode
	var track = animation.add_track(Animation.TYPE_VALUE)
	animation.track_set_path(track, ".:position")
	animation.track_insert_key(track, 0.0, Vector2.ZERO)
	animation.track_insert_key(track, 0.5, Vector2(100, 0))
	return animation
