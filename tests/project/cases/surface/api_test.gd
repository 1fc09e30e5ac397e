extends "res://support/coroutine_case.gd"
## The names and numbers that users' scripts and scenes depend on.

## Each method's required and optional argument counts.
const RUNNER_METHODS = {
	"get_global": [0, 0],
	"is_internal_node": [1, 0],
	"start": [1, 0],
	"create": [1, 0],
	"replace": [3, 0],
	"enqueue": [3, 0],
	"start_if_idle": [3, 0],
	"listen": [1, 1],
	"start_child": [1, 0],
	"on_exit": [1, 0],
	"on_scope_exit": [1, 0],
	"get_current": [0, 0],
	"stop": [1, 0],
	"stop_named": [2, 0],
	"stop_owned_by": [1, 0],
	"stop_all": [0, 0],
	"stop_awaits": [1, 0],
	"get_awaits": [0, 1],
	"find": [2, 0],
	"get_coroutines": [0, 0],
	"get_owned_by": [1, 0],
	"get_tagged": [1, 0],
	"get_count": [0, 0],
	"dump": [0, 0],
	"advance": [1, 0],
	"shake": [3, 2],
	"get_shake_offset": [1, 0],
	"fast_forward": [1, 2],
	"get_game_speed": [0, 0],
	"wait_next_frame": [0, 0],
	"wait_frames": [1, 0],
	"wait_physics_frames": [1, 0],
	"wait_end_of_frame": [0, 0],
	"wait_seconds": [1, 0],
	"wait_real_seconds": [1, 0],
	"wait_interval": [1, 1],
	"wait_timeout": [2, 1],
	"wait_action": [1, 1],
	"wait_until": [1, 1],
	"wait_while": [1, 1],
	"wait_signal": [1, 2],
	"wait_tween": [1, 0],
	"wait_animation": [2, 0],
	"wait_audio": [1, 0],
	"move_to": [3, 2],
	"wait_all": [1, 0],
	"wait_any": [1, 0],
	"wait_resource": [1, 1],
	"wait_thread": [1, 1],
	"checkpoint": [0, 0],
	"wait_skip": [0, 0],
	"drive": [1, 0],
}
const HANDLE_METHODS = [
	"start",
	"pause",
	"resume",
	"stop",
	"restart",
	"skip",
	"end_skip",
	"is_skipping",
	"is_done",
	"join",
	"get_info",
	"get_stack",
]


func test_base_classes():
	check_eq(ClassDB.get_parent_class(&"CoroutineRunner"), &"Node")
	check_eq(ClassDB.get_parent_class(&"CoroutineHandle"), &"RefCounted")
	check_eq(ClassDB.get_parent_class(&"CoroutineResult"), &"RefCounted")


func test_every_class_of_ours_has_the_prefix():
	for type in ClassDB.get_class_list():
		var api = ClassDB.class_get_api_type(type)
		# The sample game's classes are its own.
		if api >= ClassDB.API_EXTENSION and api != ClassDB.API_NONE and not "Sample" in type:
			check(type.begins_with("Coroutine"), type)


func test_runner_methods():
	var methods = _methods_of(&"CoroutineRunner")
	for method in RUNNER_METHODS:
		check_eq(methods.get(method), RUNNER_METHODS[method], method)


func test_handle_methods():
	var methods = _methods_of(&"CoroutineHandle")
	for method in HANDLE_METHODS:
		check_eq(methods.get(method), [0, 0], method)


func test_signals():
	check_eq(ClassDB.class_get_signal(&"CoroutineRunner", &"coroutine_failed").args.size(), 1)
	check_eq(ClassDB.class_get_signal(&"CoroutineHandle", &"ended").args.size(), 1)


func test_result_properties():
	var properties = ClassDB.class_get_property_list(&"CoroutineResult", true)
	var names = properties.map(func(property): return property.name)
	for property in ["ok", "value", "index", "timed_out"]:
		check(property in names, property)


func test_callback_numbers():
	check_eq(CoroutineRunner.CALLBACK_PHYSICS, 0)
	check_eq(CoroutineRunner.CALLBACK_IDLE, 1)
	check_eq(CoroutineRunner.CALLBACK_MANUAL, 2)


func test_the_state_enum():
	var states = ["READY", "RUNNING", "PAUSED", "COMPLETED", "STOPPED", "FAILED"]
	_check_enum(&"State", "STATE_", states)


func test_the_stop_reason_enum():
	var reasons = [
		"NONE",
		"REQUESTED",
		"REPLACED",
		"OWNER_FREED",
		"PARENT_ENDED",
		"SOURCE_FREED",
		"RUNNER_FREED",
	]
	_check_enum(&"StopReason", "REASON_", reasons)


func test_typed_scripts_can_use_the_api():
	var body = func() -> int:
		var delta: float = await runner.wait_next_frame()
		var held: bool = await runner.wait_until(func(): return delta > 0.0)
		var result: CoroutineResult = await runner.wait_all([held])
		return result.value.size()
	var handle: CoroutineHandle = runner.start(body)
	var handles: Array[CoroutineHandle] = runner.get_coroutines()
	var tags: Array[StringName] = handle.tags
	check_eq([handles, tags], [[handle], []])
	var size: int = await handle.join()
	check_eq(size, 1)


func _methods_of(type):
	var methods = {}
	for method in ClassDB.class_get_method_list(type, true):
		var optional = method.default_args.size()
		methods[method.name] = [method.args.size() - optional, optional]
	return methods


func _check_enum(enum_name, prefix, names):
	for number in names.size():
		var constant = prefix + names[number]
		check_eq(ClassDB.class_get_integer_constant(&"CoroutineHandle", constant), number, constant)
		check_eq(ClassDB.class_get_integer_constant_enum(&"CoroutineHandle", constant), enum_name)
