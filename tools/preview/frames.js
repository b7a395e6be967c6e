// Prometheus's answers as Grafana's data frames, transformed and configured as the panel says.
import * as data from "@grafana/data";
import { lastValueFrom } from "rxjs";

data.standardTransformersRegistry.setInit(() =>
  [...new Set(Object.values(data.standardTransformers))].map((transformation) => ({
    id: transformation.id,
    name: transformation.name,
    transformation,
  })),
);

// Grafana's server registers these; here each setting is taken as it stands.
const SETTINGS = [
  ...["unit", "decimals", "min", "max", "noValue", "displayName", "thresholds", "mappings", "color", "links"],
  ...["custom.width", "custom.minWidth", "custom.cellOptions"],
];
export const fieldConfigRegistry = new data.FieldConfigOptionsRegistry(() =>
  SETTINGS.map((id) => ({
    id,
    name: id,
    path: id.replace("custom.", ""),
    isCustom: id.startsWith("custom."),
    process: (value) => value,
    shouldApply: (field) => id !== "unit" || field.type === "number",
  })),
);

export const replaceVariables = (text, scoped) =>
  text.replace("${__series.name}", () => scoped?.__dataContext?.value.frame.name ?? "");

function asTable(panel, { refId, result }) {
  // As in Grafana, an empty answer is still a frame, with a time and a value but no labels.
  const labels = [...new Set(result.flatMap((row) => Object.keys(row.metric)))].sort();
  const fields = [
    { name: "Time", type: "time", values: result.map(() => panel.to) },
    ...labels.map((name) => ({ name, type: "string", values: result.map((row) => row.metric[name] ?? "") })),
    {
      name: panel.targets.length > 1 ? `Value #${refId}` : "Value",
      type: "number",
      values: result.map((row) => Number(row.value[1])),
    },
  ];
  return [data.createDataFrame({ refId, fields })];
}

function asSeries(panel, { refId, result, legendFormat }) {
  return result.map((row) => {
    const points = row.values ?? [row.value];
    const name = legendFormat?.replace(/{{(\w+)}}/g, (_, label) => row.metric[label] ?? "");
    const fields = [
      { name: "Time", type: "time", config: { interval: panel.step * 1000 }, values: points.map(([t]) => t * 1000) },
      { name: "Value", type: "number", config: { displayNameFromDS: name }, values: points.map(([, v]) => Number(v)) },
    ];
    return data.createDataFrame({ refId, name, fields });
  });
}

export async function framesOf(panel, theme) {
  const raw = panel.targets.flatMap((target) => (target.format === "table" ? asTable : asSeries)(panel, target));
  const frames = await lastValueFrom(data.transformDataFrame(panel.transformations ?? [], raw));
  for (const field of frames.flatMap((frame) => frame.fields)) {
    field.config.custom = structuredClone(panel.fieldConfig.defaults.custom);
  }
  const { fieldConfig } = panel;
  return data.applyFieldOverrides({ data: frames, fieldConfig, fieldConfigRegistry, replaceVariables, theme });
}
