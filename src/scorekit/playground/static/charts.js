await new Promise((onload) => {
  document.head.append(Object.assign(document.createElement("script"), { src: "/static/plotly.js", onload }));
});

const day = (point) => new Date(point.time * 1000).toISOString().slice(0, 10);

const figures = {
  trend({ points, scale, daily }, color) {
    const x = points.map((point, at) => (daily ? day(point) : at + 1));
    const line = (name, more) => ({ x, y: points.map((point) => point[name]), mode: "lines", ...more });
    const edge = { line: { width: 0 }, hoverinfo: "skip" };
    const band = [line("low", edge), line("high", { ...edge, fill: "tonexty", fillcolor: "rgba(110,110,230,0.16)" })];
    const text = points.map((point) => `${new Date(point.time * 1000).toLocaleString()}, ${point.count} scored`);
    const mean = line("mean", {
      mode: "lines+markers", line: { color }, marker: { size: 5 }, text,
      hovertemplate: daily ? "%{y:.2f} on %{x}<extra></extra>" : "%{y:.2f} at %{text}<extra></extra>",
    });
    return {
      data: points.some((point) => point.count > 1) ? [...band, mean] : [mean],
      xaxis: { showticklabels: daily },
      yaxis: { range: [-0.04 * scale, 1.04 * scale] },
      filters: (at) => (daily ? { since: x[at], until: `${x[at]}T23:59:59.999999` } : null),
    };
  },
  histogram({ counts, scale }, color) {
    const x = counts.map((_, at) => ((at + 0.5) * scale) / 10);
    return {
      data: [{ type: "bar", x, y: counts, marker: { color }, hovertemplate: "%{y:,} scored<extra></extra>" }],
      xaxis: { range: [0, scale] },
      yaxis: Math.max(...counts) < 6 ? { dtick: 1 } : {},
      filters: (at) => ({ min_value: (at * scale) / 10, max_value: ((at + (at < 9 ? 0.99999 : 1)) * scale) / 10 }),
    };
  },
};

export async function draw(chart) {
  const style = getComputedStyle(chart);
  const figure = figures[chart.dataset.chart](JSON.parse(chart.dataset.series), style.caretColor);
  const axis = { fixedrange: true, zeroline: false, automargin: true, gridcolor: style.borderTopColor };
  const layout = {
    margin: { l: 8, r: 10, t: 10, b: 8 }, showlegend: false, bargap: 0.12,
    paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
    font: { color: style.color, family: style.fontFamily, size: 11 },
    xaxis: { ...axis, showgrid: false, ...figure.xaxis }, yaxis: { ...axis, ...figure.yaxis },
  };
  await Plotly.newPlot(chart, figure.data, layout, { displayModeBar: false, responsive: true });
  chart.on("plotly_click", ({ points }) => {
    const filters = figure.filters(points[0].pointIndex);
    const kept = Object.fromEntries([...new URLSearchParams(location.search)].filter(([name]) => name !== "cursor"));
    if (filters) location.search = new URLSearchParams({ ...kept, ...filters });
  });
}

const redraw = () => document.querySelectorAll("[data-chart]").forEach(draw);
document.addEventListener("theme", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
