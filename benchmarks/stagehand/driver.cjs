// Runs one flow in Stagehand for each line of input, and answers with the milliseconds that it took.
const { createInterface } = require('node:readline');
const { setTimeout: sleep } = require('node:timers/promises');
const { CustomOpenAIClient, Stagehand } = require('@browserbasehq/stagehand');

const [cdpUrl, modelUrl, cacheDir] = process.argv.slice(2);

async function create(request) {
  const reply = await fetch(modelUrl, { method: 'POST', body: JSON.stringify(request) });
  return reply.json();
}

const until = condition => `new Promise(resolve => {
  const look = () => ${condition} && resolve(observer.disconnect());
  const observer = new MutationObserver(look);
  observer.observe(document, { subtree: true, childList: true, attributes: true });
  look();
})`;

async function run(stagehand, page, { url, acts }) {
  await page.goto(url, { waitUntil: 'load' });
  const began = performance.now();
  for (const { instruction, variables, navigates, loads, condition } of acts) {
    const before = page.url();
    const result = await stagehand.act(instruction, { variables });
    if (!result.success) throw new Error(`${instruction}: ${result.message}`);
    while (navigates && page.url() === before) {
      if (performance.now() - began > 300_000) throw new Error(`${instruction} led nowhere`);
      await sleep(1);
    }
    if (loads) await page.waitForLoadState('load');
    if (condition) await page.evaluate(until(condition));
  }
  const took = performance.now() - began;
  await page.goto('about:blank');
  return took;
}

async function main() {
  const stagehand = new Stagehand({
    env: 'LOCAL',
    disableAPI: true,
    disablePino: true,
    verbose: 0,
    logger: () => {},
    cacheDir,
    llmClient: new CustomOpenAIClient({ modelName: 'mock', client: { chat: { completions: { create } } } }),
    localBrowserLaunchOptions: { cdpUrl, viewport: { width: 1280, height: 720 } },
  });
  await stagehand.init();
  const [page] = stagehand.context.pages();
  for await (const line of createInterface({ input: process.stdin })) {
    console.log(await run(stagehand, page, JSON.parse(line)));
  }
  await stagehand.close();
}

main();
