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

for (const { anchor, controls, metrics, places, answers } of JSON.parse(document.getElementById("calculators").textContent)) {
  const form = document.getElementById(`try-${anchor}`);
  if (!controls.length) {
    form.querySelectorAll("output").forEach((output, n) => (output.value = answers[0][n][1]));
    continue;
  }
  const picked = () => [...form.querySelectorAll("select")].map((menu) => menu.selectedIndex);
  const placeOf = (picks) => controls.reduce((at, c, n) => at * c.size + c.options[picks[n]][1], 0);
  const missing = metrics.map(() => [null, "not on this page"]);
  const lookUp = (picks) => answers[places[placeOf(picks)]] ?? missing;
  const alongFirst = () => controls[0].options.map((_, first) => [first, ...picked().slice(1)]);

  form.onchange = () => {
    const now = lookUp(picked());
    form.querySelector(".beyond").hidden = now !== missing;
    form.querySelectorAll("output").forEach((output, n) => (output.value = now === missing ? "–" : now[n][1]));
    const rows = alongFirst().map((picks) => lookUp(picks)[0]);
    const values = rows.map(([value]) => value ?? 0);
    const [low, high] = metrics[0].unit === "chance" ? [0, 1] : [Math.min(0, ...values), Math.max(0, ...values)];
    const share = (length) => `${(100 * length) / (high - low || 1)}%`;
    const body = form.querySelector("tbody");
    body.replaceChildren();
    rows.forEach(([, text], n) => {
      const row = body.insertRow();
      row.className = n === picked()[0] ? "picked" : "";
      row.insertCell().textContent = controls[0].options[n][0];
      row.insertCell().textContent = text;
      const bar = row.insertCell().appendChild(document.createElement("div")).style;
      [bar.marginLeft, bar.width] = [share(Math.min(0, values[n]) - low), share(Math.abs(values[n]))];
    });
  };
  form.querySelector("button").onclick = () => {
    const header = [...controls, ...metrics].map((column) => column.name);
    const rows = alongFirst().filter((picks) => lookUp(picks) !== missing).map((picks) => [
      ...picks.map((pick, n) => controls[n].options[pick][0]),
      ...lookUp(picks).map(([value]) => value),
    ]);
    // The name says which controls were moved, so that no two tables share one.
    const moved = picked().flatMap((pick, n) => (n && pick !== controls[n].start ? `${controls[n].label} ${controls[n].options[pick][0]}` : []));
    const name = [`try-${anchor}`, ...moved].join("_").replace(/[^\p{L}\p{N}_+-]+/gu, "-").toLowerCase();
    save(`${name}.csv`, "\ufeff" + [header, ...rows].map((row) => row.map(csvCell).join(",") + "\n").join(""));
  };
  form.onchange();
  // After Back or a reset, the browser moves the controls and sends no change event.
  form.onreset = () => setTimeout(form.onchange);
  addEventListener("pageshow", form.onreset);
}
