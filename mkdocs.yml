site_name: replan
site_description: Environments in which a language model repairs a real schedule after a disruption
strict: true
exclude_docs: "*.py"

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

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: { warnings: false }
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - index.md
  - installing.md
  - tutorial.md
  - Guides:
      - evaluating.md
      - training.md
      - choosing-a-reward.md
      - live.md
      - your-own-data.md
      - adding-a-world.md
  - Worlds and tasks:
      - rail.md
      - rail-tasks.md
      - port.md
      - port-tasks.md
      - network.md
      - network-tasks.md
      - tasks.md
      - levels.md
  - Reference:
      - episodes.md
      - code.md
      - wordings.md
      - rewards.md
      - api.md
      - cli.md
      - providers.md
      - trainers.md
      - learning.md
      - serving.md
      - viewer.md
      - publishing.md
      - benchmarks.md
