function refresh_{{ table.name }}() {
  const response = UrlFetchApp.fetch("{{ address }}", { muteHttpExceptions: true });
  const { problems, columns, rows } = JSON.parse(response.getContentText());
  if (problems) throw new Error(`${problems[0].message} ${problems[0].fix}`);

  const days = (moment) => (Date.parse(moment) - Date.UTC(1899, 11, 30)) / 86400000;
  const types = {
    text: { read: String, format: "@" },
    integer: { read: Number, format: "0" },
    number: { read: Number, format: "General" },
    boolean: { read: (text) => text === "true", format: "General" },
    date: { read: (text) => days(`${text}T00:00:00Z`), format: "yyyy-mm-dd" },
    datetime: { read: (text) => days(`${text}Z`), format: "yyyy-mm-dd hh:mm:ss" },
  };
  const cells = rows.map((row) => row.map((text, at) => (text === null ? "" : types[columns[at].type].read(text))));
  const values = [columns.map((column) => column.name), ...cells];

  // Each refresh replaces all that is on this sheet. Keep your own formulas on another.
  const title = "{{ table.name|slice:':80' }} from Scrydon";
  const book = SpreadsheetApp.getActive();
  const sheet = book.getSheetByName(title) || book.insertSheet(title);
  const [height, width] = [sheet.getMaxRows(), sheet.getMaxColumns()];
  if (values.length > height) sheet.insertRowsAfter(height, values.length - height);
  if (columns.length > width) sheet.insertColumnsAfter(width, columns.length - width);
  sheet.clearContents();
  columns.forEach(({ type }, at) => sheet.getRange(1, at + 1, values.length).setNumberFormat(types[type].format));
  SpreadsheetApp.flush();

  // RAW stores each value as it is: 007 keeps its zeros, and text never becomes a formula.
  const step = Math.ceil(100000 / columns.length);
  for (let at = 0; at < values.length; at += step) {
    const block = { values: values.slice(at, at + step) };
    Sheets.Spreadsheets.Values.update(block, book.getId(), `'${title}'!A${at + 1}`, { valueInputOption: "RAW" });
  }
}
