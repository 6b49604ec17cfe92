%% Include this before a piece, and LilyPond lists what is on its pages instead of printing them.
%% The including file defines `dump-path`, `head-limit`, `finger-rate` and `dump-seed`.
%%
%% Each line of the list is one expression:
%%   (page WIDTH HEIGHT)
%%   (grob NAME ID KEY VALUE ...) and (end), around the ink of one layout object
%%   (COMMAND X Y TURN-REAL TURN-IMAGINARY ARGUMENT ...), a piece of ink, with y growing up

#(define dump-port #f)
#(define (emit row) (write row dump-port) (newline dump-port))

#(define ids (make-hash-table))
#(define last-id 0)
#(define (id thing)
   (cond ((not (or (ly:grob? thing) (ly:context? thing))) 0)
         ((hashq-ref ids thing))
         (else (set! last-id (1+ last-id)) (hashq-set! ids thing last-id) last-id)))

%% While the music is interpreted: note each head's voice, and stop at the first barline after enough heads.

#(define voices (make-hash-table))
#(define heads-seen 0)
#(define (Voice_noting_engraver context)
   (define (note-voice! grob source) (hashq-set! voices grob (id (ly:translator-context source))))
   (make-engraver
    ((start-translation-timestep engraver)
     (if (and (> heads-seen head-limit)
              (zero? (ly:moment-main (ly:context-property context 'measurePosition ZERO-MOMENT))))
         (ly:context-set-property! context 'skipTypesetting #t)))
    (acknowledgers
     ((note-head-interface engraver grob source) (set! heads-seen (1+ heads-seen)) (note-voice! grob source))
     ((rest-interface engraver grob source) (note-voice! grob source)))))

\layout { \context { \Score \consists #Voice_noting_engraver } }

%% Before that: free the line breaks, spell out two-note tremolos, mark notes in tuplets, and add fingerings.

#(set-object-property! 'in-tuplet 'music-type? boolean?)
#(define chance (seed->random-state dump-seed))
#(define (prepare music)
   (case (ly:music-property music 'name)
     ((LineBreakEvent PageBreakEvent PageTurnEvent) (set! (ly:music-property music 'break-permission) 'allow) music)
     ((TremoloRepeatedMusic)
      (if (music-is-of-type? (ly:music-property music 'element) 'sequential-music)
          (unfold-repeats '(tremolo) music)
          music))
     ((TimeScaledMusic)
      (for-each (lambda (note) (set! (ly:music-property note 'in-tuplet) #t))
                (extract-typed-music music 'rhythmic-event))
      music)
     ((NoteEvent)
      (if (and (< (random 1.0 chance) finger-rate) (null? (extract-typed-music music 'fingering-event)))
          (set! (ly:music-property music 'articulations)
                (cons (make-music 'FingeringEvent 'digit (1+ (random 5 chance)))
                      (ly:music-property music 'articulations))))
      music)
     (else music)))

%% What each kind of object says about itself.

#(define (objects grob name)
   (let ((array (ly:grob-object grob name)))
     (if (ly:grob-array? array) (ly:grob-array->list array) '())))

#(define (when-of item) (ly:grob-property (ly:item-get-column item) 'when ZERO-MOMENT))

#(define (stem-facts stem)
   (let ((beaming (ly:grob-property stem 'beaming))
         (tremolo (ly:grob-object stem 'tremolo-flag))
         (count (lambda (side) (if (list? side) (length side) 0))))
     `(stem ,(id stem)
       direction ,(ly:grob-property stem 'direction 0)
       beam ,(id (ly:grob-object stem 'beam))
       beams ,(if (pair? beaming) (max (count (car beaming)) (count (cdr beaming))) 0)
       flag ,(id (ly:grob-object stem 'flag))
       tremolo ,(id tremolo))))

#(define (note-facts grob)
   (let* ((event (event-cause grob))
          (duration (if event (ly:event-property event 'duration #f) #f))
          (stem (ly:grob-object grob 'stem))
          (moment (when-of grob)))
     `(position ,(ly:grob-staff-position grob)
       left ,(ly:grob-relative-coordinate grob (ly:grob-system grob) X)
       column ,(id (ly:grob-parent grob X))
       voice ,(hashq-ref voices grob 0)
       onset ,(ly:moment-main moment)
       grace ,(ly:moment-grace moment)
       dot ,(id (ly:grob-object grob 'dot))
       accidental ,(id (ly:grob-object grob 'accidental-grob))
       ,@(if (ly:duration? duration)
             `(log ,(ly:duration-log duration)
               dots ,(ly:duration-dot-count duration)
               scale ,(ly:duration-scale duration)
               length ,(ly:moment-main (ly:duration-length duration))
               tuplet ,(if (ly:event-property event 'in-tuplet #f) 1 0))
             '())
       ,@(if (ly:grob? stem) (stem-facts stem) '()))))

#(define (facts grob name)
   (case name
     ((NoteHead Rest) (note-facts grob))
     ((MultiMeasureRest)
      `(bars ,(ly:grob-property grob 'measure-count 1)
        onset ,(ly:moment-main (when-of (ly:spanner-bound grob LEFT)))))
     ((Tie Slur PhrasingSlur)
      `(from ,(id (ly:spanner-bound grob LEFT)) to ,(id (ly:spanner-bound grob RIGHT))))
     ((LaissezVibrerTie) `(from ,(id (ly:grob-object grob 'note-head))))
     ((RepeatTie) `(to ,(id (ly:grob-object grob 'note-head))))
     ((Arpeggio) `(stems ,(map id (objects grob 'stems))))
     ((Hairpin) `(direction ,(ly:grob-property grob 'grow-direction 0)))
     ((OttavaBracket) `(direction ,(ly:grob-property grob 'direction 0)))
     (else '())))

#(define (open-grob grob)
   (let ((name (grob::name grob)))
     (emit `(grob ,name ,(id grob)
             system ,(id (ly:grob-system grob))
             staff ,(id (ly:grob-object grob 'staff-symbol))
             ,@(facts grob name)))))

%% A head that is merged into another voice's has no ink, so only its stem leads to it.
#(define (list-hidden-heads stem)
   (for-each (lambda (head)
               (if (or (eq? #t (ly:grob-property head 'transparent))
                       (not (ly:stencil? (ly:grob-property head 'stencil))))
                   (begin (open-grob head) (emit '(end)))))
             (objects stem 'note-heads)))

%% The ink. `at` is the origin and `turn` the rotation and scale, both as complex numbers.

#(define (point pair) (make-rectangular (car pair) (cdr pair)))
#(define (white? colour)
   (if (string? colour) (string-ci=? colour "white") (and (pair? colour) (> (apply min (list-head colour 3)) 0.7))))

#(define (glyph-arguments font name)
   (let* ((stencil (ly:font-get-glyph font name))
          (x (ly:stencil-extent stencil X))
          (y (ly:stencil-extent stencil Y)))
     (list name (/ (* (ly:font-magnification font) (ly:font-design-size font)) 4) (car x) (car y) (cdr x) (cdr y))))

#(define millimetres-a-space 1)
#(define (text-arguments font face size cid letters file index text . rest)
   (list text face (/ size millimetres-a-space)
         (apply + (map car letters))
         (apply min 0 (map caadr letters))
         (apply max 0 (map cdadr letters))))

#(define (walk expression at turn)
   (define (ink command arguments)
     (emit (cons* command (real-part at) (imag-part at) (real-part turn) (imag-part turn) arguments)))
   (if (pair? expression)
       (case (car expression)
         ((translate-stencil) (walk (caddr expression) (+ at (* turn (point (cadr expression)))) turn))
         ((combine-stencil) (for-each (lambda (part) (walk part at turn)) (cdr expression)))
         ((grob-cause)
          (let ((grob (cadr expression)))
            (open-grob grob)
            (walk (caddr expression) at turn)
            (emit '(end))
            (if (eq? (grob::name grob) 'Stem) (list-hidden-heads grob))))
         ((named-glyph) (ink 'glyph (apply glyph-arguments (cdr expression))))
         ((round-filled-box polygon path draw-line dashed-line) (ink (car expression) (cdr expression)))
         ((glyph-string) (ink 'text (apply text-arguments (cdr expression))))
         ((utf-8-string) (walk (cadddr expression) at turn))
         ((output-attributes with-outline) (walk (caddr expression) at turn))
         ((color) (if (not (white? (cadr expression))) (walk (caddr expression) at turn)))
         ((rotate-stencil)
          (let ((centre (point (cadadr expression)))
                (turned (* turn (make-polar 1 (degrees->radians (caadr expression))))))
            (walk (caddr expression) (+ at (* (- turn turned) centre)) turned)))
         ((scale-stencil)
          (if (= (caadr expression) (cadadr expression))
              (walk (caddr expression) at (* turn (caadr expression))))))))

#(define (list-pages name pages header paper formats)
   (set! millimetres-a-space (ly:output-def-lookup paper 'output-scale))
   (set! dump-port (open-output-file dump-path #:encoding "UTF-8"))
   (for-each (lambda (page)
               (emit (list 'page (cdr (ly:stencil-extent page X)) (- (car (ly:stencil-extent page Y)))))
               (walk (ly:stencil-expr page) 0 1))
             pages)
   (emit '(done))
   (close-port dump-port))

#(module-set! (resolve-module '(lily framework-ps)) 'output-stencils list-pages)

%% Engrave the first scores of the first book that has any, without MIDI, footers or a fixed number of pages.

#(define (free-layout! definition)
   (for-each (lambda (name) (ly:output-def-set-variable! definition name #f))
             '(page-count system-count systems-per-page min-systems-per-page max-systems-per-page
               ragged-right oddFooterMarkup evenFooterMarkup annotate-spacing))
   (ly:output-def-set-variable! definition 'ragged-last-bottom #t)
   (ly:output-def-set-variable! definition 'page-breaking ly:minimal-breaking)
   definition)

#(define (layout? definition) (eq? 'layout (ly:output-def-lookup definition 'output-def-kind)))
#(define (printed? score)
   (and (ly:score? score)
        (not (ly:score-error? score))
        (or (null? (ly:score-output-defs score)) (any layout? (ly:score-output-defs score)))))

#(define (for-print score)
   (let ((copy (ly:make-score (music-map prepare (ly:score-music score))))
         (layout (or (find layout? (ly:score-output-defs score)) (ly:parser-lookup '$defaultlayout))))
     (ly:score-add-output-def! copy (free-layout! (ly:output-def-clone layout)))
     (if (module? (ly:score-header score)) (ly:score-set-header! copy (ly:score-header score)))
     copy))

#(define (scores-of book)
   (append (append-map scores-of (reverse (ly:book-book-parts book))) (reverse (ly:book-scores book))))

#(define (toplevel-book-handler book)
   (let ((scores (filter printed? (scores-of book)))
         (paper (or (ly:book-paper book) (ly:parser-lookup '$defaultpaper))))
     (if (and (pair? scores) (zero? heads-seen))
         (print-book-with-defaults
          (apply ly:make-book
                 (free-layout! (ly:output-def-clone paper))
                 (or (ly:book-header book) (ly:parser-lookup '$defaultheader))
                 (reverse (map for-print (list-head scores (min 3 (length scores))))))))))
