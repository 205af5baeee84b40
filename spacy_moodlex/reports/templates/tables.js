for (const table of document.querySelectorAll(".table")) {
  const input = table.querySelector("input");
  const rows = [...table.querySelectorAll("tbody tr")];
  const cells = rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim().toLowerCase()));
  if (table.querySelector(".list")) {
    const headings = [...table.querySelectorAll("th")].map((heading) => heading.textContent);
    for (const cell of table.querySelectorAll("td")) cell.dataset.heading = headings[cell.cellIndex];
    table.classList.add("cards");
  }
  input.addEventListener("input", () => {
    const query = input.value.trim().toLowerCase();
    // Rows that the query names come first, then those that only mention it.
    const named = rows.filter((_, i) => cells[i][0] === query);
    rows.forEach((row, i) => (row.hidden = !cells[i].some((cell) => cell.includes(query))));
    table.querySelector("tbody").append(...named, ...rows.filter((row) => !named.includes(row)));
    table.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  });
}
