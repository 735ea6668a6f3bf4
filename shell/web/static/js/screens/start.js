// Starting work: a new session, a ritual, or a past session again.
import { capital, fill, h, icon, item, problem, section } from "../dom.js";
import { field, filled, run, verbButton, verbs } from "../jobs.js";
import { call, emit, on, state } from "../link.js";
import { complain } from "../sheets.js";
import { draft, draftsIn, keep, recall } from "../store.js";
import { page, polled } from "./page.js";

const USUAL = ["auto", "readonly"];
const OWN = ["text", "agent", "repo", "file"];

export function start(signal) {
  const body = h(".loaded", null, h(".spinner"));
  const task = draft("textarea", "spawn", { name: "text", placeholder: "What should it do?", "aria-label": "Task" });
  const rituals = h(".group");
  const options = (project) => call(`panels/start?project=${encodeURIComponent(project)}`);
  const begun = (job) => job?.ok && !signal.aborted && location.assign("#/");
  // One that dropped Readonly or a budget in silence would run with fewer limits than were asked for.
  const startRitual = async (ritual, repo, control) => {
    const { text, name, ...rest } = filled(task.form);
    const unusable = (await verbs()).spawn.fields.filter((one) => one.name in rest && !OWN.includes(one.name));
    if (unusable.length) {
      const labels = unusable.map((one) => one.label).join(" and ");
      throw new Error(`A ritual has its own settings, so it cannot take ${labels}. Clear that, or press Start.`);
    }
    return run("ritual", undefined, { ritual, text, name, repo }, control, draftsIn(task.form));
  };
  const showRituals = ({ rituals: found, project }) => {
    const one = ({ name, about, default: usual }) => {
      const onclick = (event) => startRitual(name, project, event.currentTarget).then(begun, complain);
      return h(
        "button.item",
        { type: "button", onclick },
        item([capital(name.replaceAll("-", " ")), usual && h("span.agent", null, "default")], about),
        icon("next"),
      );
    };
    fill(rituals, found.map(one));
  };
  const draw = ([found, table]) => {
    const { projects, project, agents } = found;
    const onchange = ({ target }) => keep("project", target.value) ?? options(target.value).then(showRituals, complain);
    const repo = projects.length
      ? h(
          "select",
          { name: "repo", onchange },
          projects.map(({ name, path }) => h("option", { value: path, selected: path === project }, name)),
        )
      : h("input", { name: "repo", required: true, placeholder: "The folder of a git repository", onchange });
    const agent = agents.includes(recall("agent")) ? recall("agent") : agents[0];
    const chooser = h(
      "select",
      { name: "agent", onchange: ({ target }) => keep("agent", target.value) },
      agents.map((name) => h("option", { selected: name === agent }, name)),
    );
    const fields = table.spawn.fields.filter(({ name }) => !OWN.includes(name));
    const some = (usual) =>
      fields.filter(({ name }) => USUAL.includes(name) === usual).map((one) => field(one, "spawn"));
    const go = h("button.primary.full", null, "Start");
    const onsubmit = (event) =>
      event.preventDefault() ?? run("spawn", undefined, filled(event.target), go, draftsIn(event.target)).then(begun);
    const choice = (label, control) => h("label.item.choice", null, item(label), control);
    const rest = h(
      "details.group.further",
      null,
      h("summary.item", null, item("More options"), icon("next")),
      some(false),
    );
    rest.open = draftsIn(rest).some((key) => recall(key));
    showRituals(found);
    fill(
      body,
      h(
        "form",
        { onsubmit },
        h(".group", null, h(".field.tall", null, task)),
        h(".group", null, choice("Project", repo), choice("Agent", chooser), some(true)),
        rest,
        go,
      ),
      section(
        "Or start a ritual",
        h(
          "p.hint",
          null,
          "A ritual opens its own agents and terminals in one worktree, with the task and project above.",
        ),
        rituals,
      ),
    );
  };
  Promise.all([options(recall("project")), verbs()]).then(draw, (error) => {
    fill(body, problem(error));
    on("link", () => state.live && emit("redraw"), signal);
  });
  return page("New session", body);
}

export function resume(signal) {
  const words = draft("input", "resume", { type: "search", placeholder: "What was it about?", enterkeyhint: "search" });
  const go = h("button.plain", null, "Search");
  const onsubmit = (event) => event.preventDefault() ?? run("resume", undefined, { text: words.value }, go);
  const one = ({ name, agent, task }) =>
    h(
      ".item",
      null,
      item(
        [name, h("span.agent", null, agent)],
        task,
        verbButton("quiet", "Reopen", "reopen", undefined, { name }, { "aria-label": `Reopen ${name}` }),
      ),
    );
  return page(
    "Resume",
    h("p.summary", null, "Find a past conversation with any agent, from what you remember of it."),
    h("form.inline", { onsubmit }, h(".line", null, words), go),
    polled(
      signal,
      ["panels/closed"],
      (closed) => closed.length > 0 && section("Torn down lately", h(".group", null, closed.map(one))),
    ),
  );
}
