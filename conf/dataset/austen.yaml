_target_: harness.data.bundled.Bundled
name: austen
credit: Jane Austen, by way of Project Gutenberg and J. Silge's janeaustenr
text: text  # null reads the paragraphs as strings, for kernel=spectrum
kind: strings
