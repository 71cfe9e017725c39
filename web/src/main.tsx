import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/plan.css";
import "./styles/chart.css";
import { render } from "preact";
import { App } from "./App";
import { Overdue } from "./components/Loaded";

render(
  <>
    <App />
    <Overdue />
  </>,
  document.body,
);
