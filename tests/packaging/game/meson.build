project('game', 'c')

executable('game', 'game.c', dependencies: dependency('tickline-recorder', fallback: 'tickline'))
