// Narrows the list of replays. A row's `data-NAME` lists, as JSON, what the select of that name finds.
"use strict";

(() => {
  const filters = document.getElementById("filters");
  const selects = [...filters.querySelectorAll("select")];
  const rows = [...document.querySelectorAll("table.replays tbody tr")];
  // Kept for the tab, so that the choice outlasts Back and a reload.
  const key = `tdarena filter ${location.pathname}`;

  function narrow() {
    const chosen = Object.fromEntries(selects.map(({ name, value }) => [name, value]));
    const fits = (row, name) => !chosen[name] || JSON.parse(row.dataset[name]).includes(chosen[name]);
    for (const row of rows) row.hidden = !selects.every(({ name }) => fits(row, name));
    const found = rows.filter((row) => !row.hidden).length;
    filters.querySelector("output").value = selects.some(({ value }) => value) ? `${found} of ${rows.length}` : "";
    tabMemory.set(key, chosen);
  }

  const kept = tabMemory.get(key) ?? {};
  for (const select of selects) {
    select.selectedIndex = Math.max(0, [...select.options].findIndex(({ value }) => value === kept[select.name]));
  }
  filters.addEventListener("change", narrow);
  filters.hidden = false;
  narrow();
})();
