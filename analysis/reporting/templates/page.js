// Looks up precomputed answers and saves CSVs. No rule of either game belongs here.
function save(name, blob) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([blob], { type: "text/csv" }));
  link.download = `${name}.csv`;
  link.click();
}

for (const button of document.querySelectorAll("[data-csv]")) {
  button.onclick = async () => {
    const packed = atob(document.getElementById(`csv-${button.dataset.csv}`).textContent);
    const bytes = new Blob([Uint8Array.from(packed, (letter) => letter.charCodeAt(0))]);
    const unpacked = bytes.stream().pipeThrough(new DecompressionStream("deflate"));
    save(button.dataset.csv, await new Response(unpacked).blob());
  };
}

function csvCell(value) {
  const text = String(value ?? "");
  const isFormula = /^[=+@-]/.test(text) && isNaN(text);
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

for (const { study, controls, metrics, answers } of JSON.parse(document.getElementById("explorers").textContent)) {
  const form = document.getElementById(`try-${study}`);
  const picked = () => controls.map((control) => form.elements[control.name].selectedIndex);
  const lookUp = (picks) => answers[controls.reduce((at, c, n) => at * c.size + c.options[picks[n]][1], 0)];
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
    save(study, "\ufeff" + [header, ...rows].map((row) => row.map(csvCell).join(",") + "\n").join(""));
  };
  form.onchange();
}
