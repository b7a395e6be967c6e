// One dashboard, laid out on Grafana's grid with every row open.
import { createTheme, dateTime, getFieldDisplayValues, ThemeContext } from "@grafana/data";
import { BarGauge, BigValue, GlobalStyles, PanelChrome, Table, TimeSeries } from "@grafana/ui";
import React from "react";
import { createRoot } from "react-dom/client";
import "uplot/dist/uPlot.min.css";

import { framesOf, replaceVariables } from "./frames.js";

const theme = createTheme();
const CELL_HEIGHT = 38;
const GAP = 8;

const reduced = ({ frames, options, fieldConfig }) =>
  getFieldDisplayValues({ data: frames, reduceOptions: options.reduceOptions, fieldConfig, replaceVariables, theme });

const VISUALIZATIONS = {
  stat: (panel, size) => (
    <BigValue {...size} {...panel.options} theme={theme} value={{ ...reduced(panel)[0].display, title: undefined }} />
  ),
  bargauge: (panel, { width, height }) => {
    const bars = reduced(panel);
    const title = bars.map((bar) => bar.display.title ?? "").reduce((a, b) => (b.length > a.length ? b : a));
    return bars.map((bar, index) => (
      <div key={index} style={{ marginBottom: GAP }}>
        <BarGauge
          {...panel.options}
          width={width}
          height={Math.min(panel.options.maxVizHeight, height / bars.length - GAP)}
          theme={theme}
          value={bar.display}
          field={bar.field}
          display={bar.view?.getFieldDisplayProcessor(bar.colIndex)}
          valueDisplayMode={panel.options.valueMode}
          alignmentFactors={{ title, text: "000" }}
        />
      </div>
    ));
  },
  table: ({ frames, options, fieldConfig }, size) => (
    <Table {...size} {...options} data={frames[0]} fieldConfig={fieldConfig} initialSortBy={options.sortBy} />
  ),
  timeseries: ({ frames, options, from, to }, size) => {
    const range = { from: dateTime(from), to: dateTime(to) };
    const timeRange = { ...range, raw: range };
    return <TimeSeries {...size} frames={frames} timeRange={timeRange} timeZone="utc" legend={options.legend} />;
  },
};

function Panel({ panel }) {
  const { x, y, w, h } = panel.gridPos;
  const column = (window.innerWidth - GAP) / 24;
  const place = { position: "absolute", left: GAP + x * column, top: GAP + y * CELL_HEIGHT };
  if (panel.type === "row") return <h4 style={{ ...place, margin: 4 }}>{panel.title}</h4>;
  return (
    <div style={place}>
      <PanelChrome
        title={panel.title}
        width={w * column - GAP}
        height={h * CELL_HEIGHT - GAP}
        padding={panel.type === "table" ? "none" : "md"}
      >
        {(width, height) =>
          panel.frames.some((frame) => frame.length)
            ? VISUALIZATIONS[panel.type](panel, { width, height })
            : panel.fieldConfig.defaults.noValue
        }
      </PanelChrome>
    </div>
  );
}

window.draw = async (dashboard) => {
  const panels = dashboard.panels.flatMap((panel) => [panel, ...(panel.panels ?? [])]);
  for (const panel of panels.filter((panel) => panel.targets)) panel.frames = await framesOf(panel, theme);
  const height = GAP + CELL_HEIGHT * Math.max(...panels.map(({ gridPos }) => gridPos.y + gridPos.h));
  createRoot(document.body.appendChild(document.createElement("div"))).render(
    <ThemeContext.Provider value={theme}>
      <GlobalStyles />
      <div style={{ height, background: theme.colors.background.canvas }}>
        {panels.map((panel) => (
          <Panel key={panel.id} panel={panel} />
        ))}
      </div>
    </ThemeContext.Provider>,
  );
};
