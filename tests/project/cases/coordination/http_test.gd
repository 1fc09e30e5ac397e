extends "res://support/coroutine_case.gd"
## An HTTPRequest, which takes one request at a time, shared through a lock.

var _server = TCPServer.new()
var _clients = {}
var _lock = CoroutineLock.new()
var _http


func test_the_others_get_their_answers_if_a_waiting_sender_is_stopped():
	if _listen():
		var senders = _three_senders()
		senders[1].stop()
		await _check_answers(senders)


func test_the_others_get_their_answers_if_a_sender_is_stopped_in_its_request():
	if _listen():
		var senders = _three_senders()
		await eventually(func(): return "/second" in trace)
		senders[1].stop()
		await _check_answers(senders)


## Answers every request but the second sender's.
func _process(_delta):
	if _server.is_listening() and _server.is_connection_available():
		_clients[_server.take_connection()] = ""
	for client in _clients.keys():
		client.poll()
		if client.get_status() == StreamPeerTCP.STATUS_CONNECTED:
			_clients[client] += client.get_utf8_string(client.get_available_bytes())
		if _clients[client].ends_with("\r\n\r\n"):
			var path = _clients[client].get_slice(" ", 1)
			_clients[client] = ""
			note(path)
			if path != "/second":
				var head = "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % path.length()
				client.put_data((head + path).to_utf8_buffer())


func _listen():
	if OS.has_feature("web"):
		skip("needs a server on loopback")
		return false
	_http = add(HTTPRequest.new())
	return check_eq(_server.listen(0, "127.0.0.1"), OK)


func _three_senders():
	return ["/first", "/second", "/third"].map(func(path): return runner.start(_send.bind(path)))


func _send(path):
	var _turn: CoroutineGuard = await _lock.acquire()
	runner.on_exit(_http.cancel_request)
	check_eq(_http.request("http://127.0.0.1:%d%s" % [_server.get_local_port(), path]), OK)
	var response = await _http.request_completed
	return [response[1], response[3].get_string_from_utf8()]


func _check_answers(senders):
	await eventually(senders[2].is_done)
	check_completed(senders[0], [200, "/first"])
	check_stopped(senders[1])
	check_completed(senders[2], [200, "/third"])
