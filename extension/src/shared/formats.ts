import type { ExportFormat } from "../generated/core";

/** The name of each export format, by its file extension. */
export const FORMATS: Readonly<Record<ExportFormat, string>> = { jsonl: "JSON Lines", csv: "CSV" };
