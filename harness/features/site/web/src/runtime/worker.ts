// Every worker starts here. Its first message says whether it is the judge or a runner.

import { Judge } from "./judge";
import type { Birth, Piece, Request } from "./messages";
import { Runner } from "./runner";

async function serve(birth: Birth): Promise<void> {
  if (birth.role === "judge") {
    const judge = await Judge.create(birth);
    self.onmessage = (event: MessageEvent<Request>) => postMessage(judge.ask(event.data));
  } else {
    const runner = await Runner.create(birth, (report) => postMessage(report));
    self.onmessage = (event: MessageEvent<Piece>) => runner.perform(event.data);
  }
  postMessage("ready");
}

self.onmessage = (event: MessageEvent<Birth>) => serve(event.data).catch(reportError);
