// Goes into an exported page, just before it starts the engine.

// Synchronous, so that lines keep their order and arrive even if the game then hangs.
function tell(what, text) {
	const request = new XMLHttpRequest();
	request.open("POST", `/${what}`, false);
	request.send(text);
}

for (const level of ["log", "warn", "error"]) {
	console[level] = (...parts) => {
		// The page catches what is thrown while the engine starts, and only prints it.
		if (parts[0] instanceof Error) {
			crashed(parts[0]);
		} else {
			tell("log", parts.join(" "));
		}
	};
}

// As its very last act, a debug engine frees its OS object with the wrong allocator. Whether that
// aborts depends on the heap. Nothing else aborts from so shallow a stack.
function isLastFree(error) {
	const stack = String(error?.stack);
	const depth = stack.split("wasm-function").length - 1;
	return stack.includes("Aborted(") && stack.includes("callUserCallback") && depth <= 5;
}

function crashed(error) {
	if (isLastFree(error)) {
		tell("exit", "0");
		return;
	}
	tell("log", `ERROR: the page crashed: ${error?.stack ?? error}`);
	tell("exit", "134");
}

addEventListener("error", (event) => crashed(event.error ?? event.message));
addEventListener("unhandledrejection", (event) => crashed(event.reason));
GODOT_CONFIG.onExit = (code) => tell("exit", String(code));

// The engine never finishes a quit that comes before its audio has started, so frames wait for that.
let audioStarted = Promise.resolve();
const addModule = Worklet.prototype.addModule;
Worklet.prototype.addModule = function (path) {
	const added = addModule.call(this, path);
	audioStarted = Promise.all([audioStarted, added]);
	return added;
};

// Frames follow one another at once, and not at the rate of a display.
const ticks = new MessageChannel();
const callbacks = [];
ticks.port1.onmessage = () => callbacks.shift()(performance.now());
window.requestAnimationFrame = (callback) => {
	callbacks.push(callback);
	audioStarted.then(() => ticks.port2.postMessage(null));
	return 1;
};
