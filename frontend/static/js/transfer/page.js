/** The import and export page. */
import { pageData } from "../lib/dom.js";
import { mountExport } from "./exporting.js";
import { mountImport } from "./importing.js";

const data = pageData("transfer-data");
const refreshExport = mountExport(data.project, data.options);
if (document.querySelector("#import-start")) mountImport(data, refreshExport);
