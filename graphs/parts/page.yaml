about: A live page of the provisional results. Its node belongs to the program, not the library.
include: [parts/results, parts/server]
parameters:
  http: page.port
nodes:
  draft: {node: report, provisional: true, when: http}
  page: {when: http}
edges:
  - results -> draft
  - evaluator -> draft
  - draft.page -> page.report
  - output.out -> page.news
  - watched.mended -> page.news
