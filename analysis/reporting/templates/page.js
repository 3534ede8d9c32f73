// Looks up precomputed answers and saves files. No rule of any game belongs here.
function save(path, contents) {
  const link = document.createElement("a");
  const type = path.endsWith(".csv") ? "text/csv" : "application/toml";
  link.href = URL.createObjectURL(new Blob([contents], { type }));
  link.download = path.split("/").pop();
  link.click();
}

// A figure's button holds just the rows that it shows. Any other gives a whole file.
for (const button of document.querySelectorAll("[data-file]")) {
  button.onclick = async () => {
    const { file, rows } = button.dataset;
    const packed = atob(rows ?? document.getElementById(`file-${file}`).textContent);
    const bytes = new Blob([Uint8Array.from(packed, (letter) => letter.charCodeAt(0))]);
    const unpacked = bytes.stream().pipeThrough(new DecompressionStream("deflate"));
    save(file, await new Response(unpacked).blob());
  };
}

addEventListener("beforeprint", () => document.querySelector(".more")?.setAttribute("open", ""));

function csvCell(value) {
  const text = String(value ?? "");
  const isFormula = /^[=+@-]/.test(text) && isNaN(text);
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

for (const { study, controls, metrics, places, answers } of JSON.parse(document.getElementById("calculators").textContent)) {
  const form = document.getElementById(`try-${study}`);
  const picked = () => controls.map((control) => form.elements[control.name].selectedIndex);
  const lookUp = (picks) => answers[places[controls.reduce((at, c, n) => at * c.size + c.options[picks[n]][1], 0)]];
  const alongFirst = () => controls[0].options.map((_, first) => [first, ...picked().slice(1)]);

  form.onchange = () => {
    const now = lookUp(picked());
    form.querySelectorAll("output").forEach((output, n) => (output.value = now[n][1]));
    const rows = alongFirst().map((picks) => lookUp(picks)[0]);
    const full = metrics[0].unit === "chance" ? 1 : Math.max(1, ...rows.map(([value]) => value));
    const body = form.querySelector("tbody");
    body.replaceChildren();
    rows.forEach(([value, text], n) => {
      const row = body.insertRow();
      row.className = n === picked()[0] ? "picked" : "";
      row.insertCell().textContent = controls[0].options[n][0];
      row.insertCell().textContent = text;
      row.insertCell().appendChild(document.createElement("div")).style.width = `${(100 * value) / full}%`;
    });
  };
  form.querySelector("button").onclick = () => {
    const header = [...controls, ...metrics].map((column) => column.name);
    const rows = alongFirst().map((picks) => [
      ...picks.map((pick, n) => controls[n].options[pick][0]),
      ...lookUp(picks).map(([value]) => value),
    ]);
    save(`${study}.csv`, "\ufeff" + [header, ...rows].map((row) => row.map(csvCell).join(",") + "\n").join(""));
  };
  form.onchange();
  // After Back, the browser puts the controls as they were and sends no change event.
  addEventListener("pageshow", () => setTimeout(form.onchange));
}
