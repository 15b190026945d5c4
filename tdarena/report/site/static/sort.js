// Makes each `table.sortable` sort by a heading. A cell's `data-sort` is its number, if it has one.
"use strict";

document.querySelectorAll("table.sortable").forEach((table, index) => {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const headings = [...table.tHead.querySelectorAll("th")];
  const isNumeric = (heading) => rows.some((row) => "sort" in row.cells[heading.cellIndex].dataset);

  function sort(heading, order) {
    const sign = order === "ascending" ? 1 : -1;
    const byText = (a, b) =>
      sign * a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
    // A cell with no number goes last, whichever the order. An open end is an infinite number.
    const byNumber = ({ dataset: a }, { dataset: b }) =>
      !a.sort - !b.sort || sign * (a.sort - b.sort) || 0;
    const compare = isNumeric(heading) ? byNumber : byText;
    const column = heading.cellIndex;
    body.append(...[...rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order);
  }

  // Kept for the tab, so that the order outlasts Back and a reload.
  const key = `tdarena sort ${location.pathname} ${index}`;

  for (const heading of headings) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const order =
        { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")] ??
        heading.dataset.first ??
        (isNumeric(heading) ? "descending" : "ascending");
      sort(heading, order);
      tabMemory.set(key, { title: heading.textContent, order });
    });
  }

  const kept = tabMemory.get(key);
  const heading = headings.find((it) => it.textContent === kept?.title);
  if (heading) sort(heading, kept.order);
});
