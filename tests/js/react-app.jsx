import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

function Page() {
  const [text, setText] = useState();
  useEffect(() => void fetch("/text").then((reply) => reply.text()).then(setText), []);
  return <main><h1>Pumps</h1><p>{text ?? "Loading…"}</p></main>;
}

createRoot(document.getElementById("app")).render(<Page />);
