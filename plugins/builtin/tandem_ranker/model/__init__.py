"""The learned part: word vectors, the encoder, and two small networks with their features. It needs numpy."""
