// runProgram runs the Go program, which never ends unless it fails. It then returns a status that says how.
export async function runProgram() {
  const failure = (Title, Advice, error) => ({ Stage: "failed", Title, Advice, Detail: error?.message, Again: "Try again" });
  if (!globalThis.WebAssembly || !globalThis.RTCPeerConnection) {
    return failure("This browser cannot run the game", "It needs WebRTC and WebAssembly. Turn them on, or use another browser.");
  }
  let go, instance;
  try {
    go = new Go();
    ({ instance } = await WebAssembly.instantiateStreaming(fetch("duel.wasm"), go.importObject));
  } catch (error) {
    return failure("The game could not be loaded", "Check your network and that the server is running, and try again.", error);
  }
  const error = await go.run(instance).catch(error => error);
  return failure("The game has stopped", "Try again. If it happens again, report what the browser's console says.", error);
}
