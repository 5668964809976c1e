const go = new Go();
WebAssembly.instantiateStreaming(fetch("brawl.wasm"), go.importObject).then(({ instance }) => {
  document.body.textContent = ""; // Ebitengine adds its canvas
  return go.run(instance);
}).catch(error => {
  document.body.textContent = `brawl could not run: ${error}`;
});
