import { ApolloProvider } from "@apollo/client/react";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { client } from "./client";
import "./page.css";
import { Profile } from "./Profile";

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root");

createRoot(root).render(
  <StrictMode>
    <ApolloProvider client={client}>
      <Profile handle={new URLSearchParams(location.search).get("agent") ?? "demo-heron"} />
    </ApolloProvider>
  </StrictMode>,
);
