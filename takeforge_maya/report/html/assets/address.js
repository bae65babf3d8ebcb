// The place in the report, as the part of the address after "#": file=clips/walk.bvh&take=walk&frame=40&sort=-slide

const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function writeAddress(place, isNewEntry) {
  const given = Object.entries(place).filter(([key, value]) => value != null && (value !== "" || key === "file"));
  const hash = `#${new URLSearchParams(given)}`.replaceAll("%2F", "/");
  if (hash !== location.hash) history[isNewEntry ? "pushState" : "replaceState"](null, "", hash);
}

const plainPath = (file) => file.normalize("NFC").replaceAll("\\", "/").replace(/^\.\//, "");

/** The rows that a file and a take's name can mean. A file that failed as a whole stands for all its takes. */
function rowsNamed(rows, file, take) {
  const path = plainPath(file);
  let ofFile = rows.filter((row) => plainPath(row.file) === path);
  if (!ofFile.length) {
    // The report may have been made again from another folder.
    ofFile = rows.filter((row) => plainPath(row.file).endsWith(`/${path}`) || path.endsWith(`/${plainPath(row.file)}`));
    if (ofFile.some((row) => row.file !== ofFile[0].file)) return [];
  }
  return ofFile.filter((row) => !take || row.takes.some((own) => own == null || own === take));
}

/** "nth" tells apart takes that have both their file and their name in common. */
function placeOfRow(rows, row) {
  const [take] = row.takes;
  const nth = rowsNamed(rows, row.file, take).indexOf(row) + 1;
  return { file: row.file, take, nth: nth > 1 ? nth : null };
}

const rowAt = (rows, { file, take, nth = 1 }) => rowsNamed(rows, file, take)[nth - 1];
