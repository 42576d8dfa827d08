/** What the prose around a call says about it, in English and Chinese. */

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map((pattern) => pattern.source).join('|'), 'im')

const EXAMPLE = anyOf(
  /\b(?:for example|for instance|e\.g\.|as an example)[,)*]*$|^[\s#*]*example(?: call)?\**$/,
  /\b(?:for example|for instance)\b.*\b(?:would|could|might)\b/,
  /\b(?:here is|here's|this is|just|only) an example\b|\bwould (?:look like|be written|write)\b/,
  /\b(?:call|format|syntax|template)s?\b.*\b(?:looks? like|(?:is|are) written)\b/,
  /\b(?:contains|contained|says|includes) (?:this|the following)\b/,
  /(?:例如|比如|举例|举个例子|写着|写道|(?:示例|调用格式)(?:如下|是|为|是这样的)?)[)）*]{0,3}$|^(?:例如|比如).*可以/,
)
const DISCLAIMER =
  /\b(?:not|don't|won't) (?:going to |be )?(?:run|execute)\w* (?:it|this)\b|仅供参考|仅作示例|不[要会]执行\)?）?$/i
const INTENT = /\b(?:let me|let's|I'll|I will|I need to|I'm going to)\b|我(?:来|先|将|会|要)|让我/i

/**
 * Whether the sentence that ends `before` presents what follows as an example or a quotation.
 * It is narrow, since a real call that is taken for one ends the turn.
 */
export function introducesExample(before: string): boolean {
  const lead = /^([^]*)[:：]\*{0,2}$/.exec(before.trimEnd())?.[1]
  const sentence = lead?.split(/\n|[。！？]|(?<!e\.g)[.!?] /).at(-1)
  if (!sentence) return false
  return DISCLAIMER.test(sentence) || (EXAMPLE.test(sentence) && !INTENT.test(sentence))
}

const RESULT = anyOf(
  /^[ \t>*#[(【]{0,8}(?:(?:(?:tool|command|function)[ _])?(?:result|output|response|observation)s?|user)[*\])]{0,3}(?: ?[:：]|$)/,
  /^[ \t>*#[(【]{0,8}(?:工具|命令)?(?:执行|运行|调用|返回)?(?:结果|输出|返回)(?:如下|是|为)?[*】]{0,3}(?:[:：]|$)/,
  /^ {0,3}(?:```|~~~|\{)/,
  /^.*(?:\b(?:passed|succeeded|returned|printed|(?:output|result|file) (?:is|was|shows|contains))\b|结果显示|已?通过了|执行成功|返回了|文件内容[是为如])/,
)

/**
 * Where prose that follows a call starts to report a result, which the model cannot have seen yet.
 * It is broad, since a call that is dropped by mistake only waits for the next step.
 */
export function inventedResultAt(prose: string): number | undefined {
  return RESULT.exec(prose)?.index
}
