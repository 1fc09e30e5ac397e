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


## An AnimatedSprite2D or 3D at 10 frames a second: "slide" and "other" last half a second, "long"
## a whole one, and "loop" never ends.
static func sprite(type = &"AnimatedSprite2D"):
	var frames = SpriteFrames.new()
	for clip in [&"slide", &"other", &"long", &"loop"]:
		frames.add_animation(clip)
		frames.set_animation_speed(clip, 10.0)
		frames.set_animation_loop(clip, clip == &"loop")
		for index in 10 if clip == &"long" else 5:
			frames.add_frame(clip, PlaceholderTexture2D.new())
	var node = ClassDB.instantiate(type)
	node.sprite_frames = frames
	return node


## A state machine that starts in "loop". It can travel to "slide", from where it returns by itself,
## and on to "other", where it stays.
static func machine():
	var root = AnimationNodeStateMachine.new()
	for clip in [&"loop", &"slide", &"other"]:
		root.add_node(clip, leaf(clip))
	root.add_transition(&"Start", &"loop", transition(true, false))
	root.add_transition(&"loop", &"slide", transition(false, false))
	root.add_transition(&"slide", &"loop", transition(true, true))
	root.add_transition(&"slide", &"other", transition(false, true))
	return root


static func leaf(clip):
	var node = AnimationNodeAnimation.new()
	node.animation = clip
	return node


## From Godot 4.7 on, a point without a name draws a warning.
static func add_point(space, clip, position):
	var named = [-1, clip] if space.has_method(&"get_blend_point_name") else []
	space.callv(&"add_blend_point", [leaf(clip), position] + named)


static func transition(is_automatic, at_end):
	var made = AnimationNodeStateMachineTransition.new()
	if is_automatic:
		made.advance_mode = AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO
	if at_end:
		made.switch_mode = AnimationNodeStateMachineTransition.SWITCH_MODE_AT_END
	return made


## An AnimationTree that plays the player's animations.
static func tree_for(player, root):
	var tree = AnimationTree.new()
	tree.tree_root = root
	player.add_sibling(tree)
	tree.anim_player = tree.get_path_to(player)
	return tree


## Adds a method key to one of a player's animations. `path` starts at the player's parent.
static func add_key(player, clip, time, path, method, args = []):
	var animation = player.get_animation(clip)
	var track = animation.add_track(Animation.TYPE_METHOD)
	animation.track_set_path(track, path)
	animation.track_insert_key(track, time, {"method": method, "args": args})
