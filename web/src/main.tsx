import "@fontsource-variable/inter/wght.css";
import { render } from "preact";
import { App } from "./app.tsx";
import { restoreTheme } from "./ui/theme_button.tsx";

restoreTheme();
render(<App />, document.body.appendChild(document.createElement("div")));
