# A file stands in for the bank, in which the block of card_913 never takes effect.
capabilities:
  card_status: { method: fixture, file: cards.json }
