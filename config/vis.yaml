# Holds only what differs from the band's defaults; docs/nodes.md lists every parameter.
/**:
  ros__parameters:
    band: vis
    # method: paper
    # guided.min_score: 0.5
    # mask.polygons: "0,400 640,400 640,512 0,512"
