/** What the published client's own page loads, in order: see scripts/build/client.ts. */
declare const DSH_CLIENT_PAGE: { styles: string[]; scripts: string[]; main: string }
