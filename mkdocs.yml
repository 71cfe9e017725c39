site_name: replan
site_description: Environments in which a language model repairs a real schedule after a disruption
strict: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # the site loads nothing from elsewhere
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

nav:
  - index.md
  - installing.md
  - tutorial.md
  - Guides:
      - evaluating.md
      - training.md
      - rewards.md
      - code.md
      - live.md
      - tasks.md
      - your-own-data.md
      - adding-a-world.md
      - serving.md
      - viewer.md
      - publishing.md
  - Worlds:
      - rail.md
      - port.md
      - network.md
  - Reference:
      - episodes.md
      - cli.md
      - api.md
      - benchmarks.md
