# Zensical's settings. build_site.py adds the pages and the menu.
site_name: treegraft
site_description: Universal Dependencies parsers for languages without a treebank
theme:
  font: false # or every page would fetch fonts from Google
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
markdown_extensions: # only what GitHub renders too
  - tables
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.magiclink
  - pymdownx.superfences # Mermaid stays code: without its script from the web, a page loses its menu
