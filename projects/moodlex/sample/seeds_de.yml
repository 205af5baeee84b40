# German seed words for posts_de.csv. A trailing * matches any ending.
freude: [freude, freue*, gefreut, glücklich*, froh, fröhlich*, begeistert, wunderbar*]
trauer: [trauer*, traurig*, weine*, geweint, tränen, einsam*, schmerz, unglücklich*]
wut: [wut, wütend*, zorn*, sauer, stinksauer, ärger*, hasse, empört]
angst: [angst, ängstlich*, furcht, fürchte*, panik, nervös*, sorge*, unheimlich*]
